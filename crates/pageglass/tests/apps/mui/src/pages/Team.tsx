import { Stack, Typography } from "@mui/material";
import { Panel } from "../components/Panel";

export default function Team() {
  return (
    <>
      <Typography variant="h1">Team</Typography>
      <Panel>
        <Stack direction="row" spacing={2} sx={{ alignItems: "center" }}>
          <img src="/photo.svg" alt="Mira Okafor" width={96} height={64} />
          <div>
            <Typography variant="h2">Mira Okafor</Typography>
            <Typography color="success">On call this week</Typography>
          </div>
        </Stack>
      </Panel>
      <div style={{ maxWidth: 560, padding: 16, background: "#f1f5fb" }}>
        The rota changes on Monday at nine. Swap a shift by asking in the team channel.
      </div>
    </>
  );
}
