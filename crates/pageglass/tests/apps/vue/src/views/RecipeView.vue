<script setup>
import BaseCard from "../components/BaseCard.vue";
import IconButton from "../components/IconButton.vue";

const print = () => window.print();
</script>

<template>
  <div class="recipe">
    <div class="recipe__head">
      <h1>Lentil soup</h1>
      <IconButton icon="print" aria-label="Print" @click="print" />
    </div>
    <img class="picture" src="/photo.svg" alt="A bowl of soup" width="96" height="64" />
    <BaseCard title="Method" class="recipe__method">
      <p>Soften an onion, add the lentils and the stock, and simmer for half an hour.</p>
    </BaseCard>
    <p class="meta">Serves four. Keeps for three days.</p>
  </div>
</template>

<style scoped lang="scss">
@use "../styles/tokens" as *;

.recipe {
  &__head {
    display: flex;
    align-items: center;
    justify-content: space-between;
  }

  &__method {
    max-width: 600px;
    margin-top: $gap;
  }

  .meta {
    padding: $gap;
    color: #b3aca1;
    background: $ink;
  }
}
</style>
