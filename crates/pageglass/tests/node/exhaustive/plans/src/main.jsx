import { StrictMode, useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";

const DAYS = Array.from({ length: 20 }, (_, day) => `Day ${day + 1}`);

function Plans() {
  const [isOpen, setOpen] = useState(false);
  const offer = useRef(null);
  useEffect(() => {
    fetch("/index.html");
  }, []);
  return (
    <main>
      <h1>Plans</h1>
      <button type="button" aria-expanded={isOpen} aria-controls="delivery" onClick={() => setOpen(!isOpen)}>
        Delivery
      </button>
      <div id="delivery">
        {isOpen && (
          <ul>
            {DAYS.map((day) => (
              <li key={day}>{day}</li>
            ))}
          </ul>
        )}
      </div>
      <p>
        <button type="button" aria-haspopup="dialog" onClick={() => offer.current.showModal()}>
          See the offer
        </button>
      </p>
      <dialog ref={offer} aria-label="Offer">
        <form method="dialog">
          <label>
            Email <input type="email" autoComplete="email" required />
          </label>
          <p>
            <button type="submit">Send me the code</button>
          </p>
        </form>
      </dialog>
    </main>
  );
}

createRoot(document.getElementById("root")).render(
  <StrictMode>
    <Plans />
  </StrictMode>,
);
