import { AppBar, IconButton, Menu, MenuItem, Toolbar, Typography } from "@mui/material";
import { MenuIcon } from "lucide-react";
import { useState } from "react";

const links = { Overview: "/", Tickets: "/tickets", Team: "/team", Reports: "/reports" };

export default function TopBar() {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  return (
    <AppBar position="static">
      <Toolbar>
        <Typography sx={{ flexGrow: 1, fontWeight: 600 }}>Harbour</Typography>
        <IconButton
          color="inherit"
          aria-label="Pages"
          aria-haspopup="true"
          aria-controls={anchor ? "pages" : undefined}
          aria-expanded={anchor ? "true" : undefined}
          onClick={(event) => setAnchor(event.currentTarget)}
        >
          <MenuIcon />
        </IconButton>
        <Menu id="pages" anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)}>
          {Object.entries(links).map(([name, href]) => (
            <MenuItem key={href} component="a" href={href}>
              {name}
            </MenuItem>
          ))}
        </Menu>
      </Toolbar>
    </AppBar>
  );
}
