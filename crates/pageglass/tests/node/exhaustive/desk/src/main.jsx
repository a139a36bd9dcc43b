import { useState } from "react";
import { createRoot } from "react-dom/client";
import { Desk } from "./Desk.jsx";
import { SignIn } from "./SignIn.jsx";

function App() {
  const [user, setUser] = useState(null);
  return <main>{user ? <Desk user={user} /> : <SignIn onDone={setUser} />}</main>;
}

createRoot(document.getElementById("root")).render(<App />);
