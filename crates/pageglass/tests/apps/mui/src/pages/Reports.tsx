import styled from "@emotion/styled";
import { Button, Typography } from "@mui/material";

const Periods = styled.div`
  display: flex;
  flex-wrap: wrap;
  gap: 8px;

  & > * {
    flex-shrink: 0;
  }
`;

export default function Reports() {
  return (
    <>
      <Typography variant="h1">Reports</Typography>
      <Periods>
        {["Yesterday", "Last week", "Last month", "Last quarter", "Last year"].map((period) => (
          <Button key={period} variant="outlined">
            {period}
          </Button>
        ))}
      </Periods>
      <Typography sx={{ p: 2, bgcolor: "#16202c", color: "#a3adba" }}>Half of all tickets were solved in a day.</Typography>
    </>
  );
}
