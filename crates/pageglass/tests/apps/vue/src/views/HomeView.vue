<script setup>
import BaseCard from "../components/BaseCard.vue";

const recipes = [
  { name: "Lentil soup", minutes: 35 },
  { name: "Baked feta", minutes: 25 },
  { name: "Plum crumble", minutes: 50 },
];
</script>

<template>
  <h1>Recipes</h1>
  <div class="grid">
    <BaseCard v-for="recipe in recipes" :key="recipe.name" :title="recipe.name">
      <template #picture>
        <img class="picture" src="/photo.svg" :alt="recipe.name" width="96" height="64" />
      </template>
      <template #meta>{{ recipe.minutes }} minutes</template>
    </BaseCard>
  </div>
</template>

<style scoped>
.grid {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(240px, 1fr));
  gap: 16px;
}

.picture {
  border-radius: 4px;
}
</style>
