<script>
  let { label, path, ...rest } = $props();
</script>

<button type="button" aria-label={label} {...rest}>
  <svg viewBox="0 0 24 24" width="20" height="20" aria-hidden="true">
    <path d={path} fill="none" stroke="currentColor" stroke-width="2" />
  </svg>
</button>

<style>
  button {
    display: inline-grid;
    place-items: center;
    width: 44px;
    height: 44px;
    border: 1px solid var(--line);
    color: inherit;
    background: none;
  }
</style>
