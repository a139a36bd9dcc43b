<script setup>
import AppLayout from "./components/AppLayout.vue";
import HomeView from "./views/HomeView.vue";
import ListView from "./views/ListView.vue";
import RecipeView from "./views/RecipeView.vue";

const view = { "/recipe": RecipeView, "/list": ListView }[location.pathname] ?? HomeView;
</script>

<template>
  <AppLayout>
    <template #nav>
      <a href="/">Recipes</a>
      <a href="/recipe">Tonight</a>
      <a href="/list">Shopping list</a>
    </template>
    <component :is="view" />
  </AppLayout>
</template>
