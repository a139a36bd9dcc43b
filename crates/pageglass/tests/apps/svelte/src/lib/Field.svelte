<script>
  let { hint, children } = $props();
</script>

<div class="field">
  {@render children()}
  <span class="note">{hint}</span>
</div>

<style>
  .field {
    display: grid;
    gap: 4px;
    max-width: 320px;
  }

  .note {
    color: var(--hint);
  }
</style>
