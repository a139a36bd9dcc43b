<script>
  import TrailCard from "$lib/TrailCard.svelte";

  const trails = [
    { name: "Heron marsh", km: 6 },
    { name: "Old quarry", km: 11 },
    { name: "Beacon ridge", km: 18 },
  ];
</script>

<svelte:head><title>Nearby walks | Trails</title></svelte:head>

<h1>Nearby walks</h1>
<div class="cards">
  {#each trails as trail (trail.name)}
    <TrailCard {trail} />
  {/each}
</div>

<style>
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(240px, 1fr));
    gap: 16px;
  }
</style>
