<script>
  import "../app.css";

  let { children } = $props();
</script>

<header>
  <strong>Trails</strong>
  <nav aria-label="Main">
    <a href="/">Nearby</a>
    <a href="/trail">Featured</a>
    <a href="/log">Log a walk</a>
  </nav>
</header>

<main>
  {@render children()}
</main>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }

  a {
    display: inline-block;
    padding: 8px;
    color: var(--brand);
  }

  main {
    max-width: 960px;
    margin: 0 auto;
    padding: 16px;
  }
</style>
