<script>
  let { trail } = $props();
</script>

<article>
  <img class="picture" src="/photo.svg" alt={trail.name} width="96" height="64" />
  <h2>{trail.name}</h2>
  <p class="note">{trail.km} km</p>
</article>

<style>
  article {
    padding: 16px;
    border: 1px solid var(--line);
  }

  h2 {
    margin: 0;
    font-size: 1.125rem;
  }

  .note {
    margin: 0;
    color: #5b675f;
  }
</style>
