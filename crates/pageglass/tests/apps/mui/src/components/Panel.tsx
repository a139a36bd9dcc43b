import { Paper } from "@mui/material";
import { styled } from "@mui/material/styles";

export const Panel = styled(Paper)(({ theme }) => ({
  padding: theme.spacing(2),
  borderRadius: 12,
}));
