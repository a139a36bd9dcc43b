<script setup>
import { ref } from "vue";
import IconButton from "../components/IconButton.vue";

const items = ref(["Lentils", "Onions", "Feta", "Plums", "Butter", "Oats"]);
const item = ref("");
</script>

<template>
  <h1>Shopping list</h1>
  <ul class="chips">
    <li v-for="name in items" :key="name">{{ name }}</li>
  </ul>
  <div class="field">
    <label for="item">Item</label>
    <input id="item" v-model="item" />
    <span class="field__hint">One thing at a time.</span>
  </div>
  <div class="field">
    <label for="aisle">Aisle</label>
    <select id="aisle">
      <option>Vegetables</option>
      <option>Dairy</option>
    </select>
  </div>
  <IconButton icon="plus" aria-label="Add" @click="item && items.push(item)" />
</template>

<style scoped>
.chips {
  display: flex;
  flex-wrap: wrap;
  gap: 8px;
  padding: 0;
  list-style: none;
}

.chips li {
  padding: 4px 16px;
  border-radius: 16px;
  background: #f5f1e8;
}
</style>
