<script setup>
defineProps({ title: String });
</script>

<template>
  <article class="card">
    <slot name="picture" />
    <h2 class="title">{{ title }}</h2>
    <slot />
    <p v-if="$slots.meta" class="meta"><slot name="meta" /></p>
  </article>
</template>

<style scoped>
.card {
  padding: 16px;
  border: 1px solid #e3ddd2;
  border-radius: 8px;
}

.title {
  margin: 0;
  font-size: 1.125rem;
}

.meta {
  margin: 8px 0 0;
  color: #6b645a;
}
</style>
