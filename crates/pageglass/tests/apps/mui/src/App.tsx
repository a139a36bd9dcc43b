import { Container, Stack } from "@mui/material";
import TopBar from "./components/TopBar";
import Overview from "./pages/Overview";
import Reports from "./pages/Reports";
import Team from "./pages/Team";
import Tickets from "./pages/Tickets";

const pages = { "/tickets": Tickets, "/team": Team, "/reports": Reports };

export default function App() {
  const Page = pages[location.pathname as keyof typeof pages] ?? Overview;
  return (
    <>
      <TopBar />
      <Container component="main" sx={{ py: 3 }}>
        <Stack spacing={3}>
          <Page />
        </Stack>
      </Container>
    </>
  );
}
