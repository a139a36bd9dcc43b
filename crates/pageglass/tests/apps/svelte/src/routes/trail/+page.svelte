<script>
  import IconButton from "$lib/IconButton.svelte";

  let saved = $state(false);
</script>

<svelte:head><title>Beacon ridge | Trails</title></svelte:head>

<div class="head">
  <h1>Beacon ridge</h1>
  <IconButton label="Save this walk" path="M6 3h12v18l-6-5-6 5z" onclick={() => (saved = !saved)} />
</div>
<img class="picture" src="/photo.svg" alt="The ridge from the south" width="96" height="64" />
<section class="route">
  <h2>The route</h2>
  <p>Climb through the beech wood, follow the wall to the beacon, and come down by the stream.</p>
</section>
<p class="note" class:saved>The stream is hard to cross after rain.</p>

<style>
  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
  }

  .route {
    max-width: 620px;
    padding: 0 16px;
    border: 1px solid var(--line);
  }

  .note {
    padding: 16px;
    color: #a5b0a9;
    background: var(--ink);
  }

  .saved {
    font-weight: 600;
  }
</style>
