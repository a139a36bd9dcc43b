import { Box, Typography } from "@mui/material";
import Notice from "../components/Notice";
import { Panel } from "../components/Panel";

const figures = { Open: 42, Waiting: 7, Solved: 318 };

export default function Overview() {
  return (
    <>
      <Typography variant="h1">Overview</Typography>
      <Notice title="Planned maintenance">Mail is paused on Sunday from two to three.</Notice>
      <Box
        sx={{
          display: "grid",
          gridTemplateColumns: { xs: "1fr", md: "repeat(3, 260px)" },
          gap: 2,
        }}
      >
        {Object.entries(figures).map(([name, count]) => (
          <Panel key={name}>
            <Typography color="text.secondary">{name}</Typography>
            <Typography sx={{ fontSize: 32 }}>{count}</Typography>
          </Panel>
        ))}
      </Box>
    </>
  );
}
