<template>
  <header class="bar">
    <strong>Pantry</strong>
    <nav aria-label="Main"><slot name="nav" /></nav>
  </header>
  <main class="page"><slot /></main>
</template>

<style scoped lang="scss">
@use "../styles/tokens" as *;

.bar {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  padding: 8px $gap;
  border-bottom: 1px solid $line;

  :slotted(a) {
    display: inline-block;
    padding: 8px;
    color: $brand;
  }
}

.page {
  max-width: 960px;
  margin: 0 auto;
  padding: $gap;
}
</style>
