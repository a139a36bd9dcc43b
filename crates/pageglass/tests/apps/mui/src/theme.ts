import { createTheme } from "@mui/material/styles";

export const theme = createTheme({
  palette: {
    primary: { main: "#1455a3" },
    success: { main: "#1f6f3f" },
  },
  typography: {
    fontFamily: "system-ui, sans-serif",
    h1: { fontSize: "1.75rem", fontWeight: 600 },
    h2: { fontSize: "1.25rem", fontWeight: 600 },
  },
});
