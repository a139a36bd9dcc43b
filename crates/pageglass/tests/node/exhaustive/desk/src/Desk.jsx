import { useState } from "react";
import { Receipt } from "./Receipt.jsx";

export function Desk({ user }) {
  const [isOpen, setOpen] = useState(false);

  function archive() {
    throw new Error("the archive is not ready");
  }

  return (
    <>
      <h1>Expenses</h1>
      <p>Signed in as {user}</p>
      <button type="button" onClick={archive}>
        Archive
      </button>
      <button type="button" onClick={() => setOpen(true)}>
        {'Add "it" `now` \\ */'}
      </button>
      {isOpen && <Receipt />}
    </>
  );
}
