<script setup>
defineProps({ icon: String });

const paths = { plus: "M12 5v14M5 12h14", print: "M6 9V3h12v6M6 18H3V9h18v9h-3M6 14h12v7H6z" };
</script>

<template>
  <button type="button" class="icon-button">
    <svg viewBox="0 0 24 24" width="20" height="20" aria-hidden="true">
      <path :d="paths[icon]" fill="none" stroke="currentColor" stroke-width="2" />
    </svg>
  </button>
</template>

<style scoped>
.icon-button {
  display: inline-grid;
  place-items: center;
  width: 44px;
  height: 44px;
  border: 1px solid #e3ddd2;
  border-radius: 8px;
  color: inherit;
  background: none;
}
</style>
