<script>
  import Field from "$lib/Field.svelte";
  import IconButton from "$lib/IconButton.svelte";

  let walk = $state("");
</script>

<svelte:head><title>Log a walk | Trails</title></svelte:head>

<h1>Log a walk</h1>
<Field hint="As it is on the signpost.">
  <label for="walk">Walk</label>
  <input id="walk" bind:value={walk} />
</Field>
<ul class="weather">
  {#each ["Sunny", "Overcast", "Drizzle", "Downpour", "Snow", "Fog"] as weather}
    <li>{weather}</li>
  {/each}
</ul>
<IconButton label="Clear" path="M5 5l14 14M19 5L5 19" onclick={() => (walk = "")} />

<style>
  input {
    padding: 8px;
    font: inherit;
  }

  .weather {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
    padding: 0;
    list-style: none;

    li {
      padding: 4px 16px;
      background: #eef4f0;
    }
  }
</style>
