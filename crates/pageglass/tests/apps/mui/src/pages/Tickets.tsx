import { Checkbox, Chip, FormControlLabel, IconButton, MenuItem, Stack, TextField, Typography } from "@mui/material";
import { styled } from "@mui/material/styles";
import { RefreshCwIcon } from "lucide-react";
import NewTicket from "../components/NewTicket";
import { Panel } from "../components/Panel";

const Ticket = styled(Panel)(({ theme }) => ({
  display: "flex",
  justifyContent: "space-between",
  gap: theme.spacing(1),
  maxWidth: 560,
}));

const tickets = [
  { subject: "Cannot print an invoice", age: "2 hours ago" },
  { subject: "Wrong delivery address", age: "Yesterday" },
];

export default function Tickets() {
  return (
    <>
      <Stack direction="row" sx={{ justifyContent: "space-between" }}>
        <Typography variant="h1">Tickets</Typography>
        <IconButton aria-label="Refresh" onClick={() => location.reload()}>
          <RefreshCwIcon />
        </IconButton>
      </Stack>
      <TextField label="Search" name="query" size="small" />
      <TextField select label="Queue" defaultValue="all" size="small">
        <MenuItem value="all">All queues</MenuItem>
        <MenuItem value="mine">My queue</MenuItem>
      </TextField>
      <FormControlLabel control={<Checkbox />} label="Urgent only" />
      {tickets.map((ticket) => (
        <Ticket key={ticket.subject}>
          <div>
            <Typography>{ticket.subject}</Typography>
            <Typography variant="body2" sx={{ color: "#55606e" }}>
              {ticket.age}
            </Typography>
          </div>
          <Chip label="Open" size="small" />
        </Ticket>
      ))}
      <NewTicket />
    </>
  );
}
