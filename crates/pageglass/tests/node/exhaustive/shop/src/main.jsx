import { createRoot } from "react-dom/client";
import { Notice } from "./Notice.jsx";
import { Plans } from "./Plans.jsx";

createRoot(document.getElementById("root")).render(
  <main>
    <h1>Bicycle hire</h1>
    <Plans />
    <Notice />
  </main>,
);
