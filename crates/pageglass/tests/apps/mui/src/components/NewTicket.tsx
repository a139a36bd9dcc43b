import { Button, Dialog, DialogActions, DialogContent, DialogTitle, TextField } from "@mui/material";
import { useState } from "react";

export default function NewTicket() {
  const [open, setOpen] = useState(false);
  return (
    <div>
      <Button variant="contained" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        New ticket
      </Button>
      <Dialog open={open} onClose={() => setOpen(false)} fullWidth>
        <DialogTitle>Open a ticket</DialogTitle>
        <DialogContent>
          <TextField label="Subject" margin="dense" fullWidth required />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setOpen(false)}>Cancel</Button>
        </DialogActions>
      </Dialog>
    </div>
  );
}
