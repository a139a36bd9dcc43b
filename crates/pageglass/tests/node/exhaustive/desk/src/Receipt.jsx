import { useEffect, useRef, useState } from "react";
import styles from "./Receipt.module.css";

export function Receipt() {
  const dialog = useRef(null);
  const [content, setContent] = useState(null);
  useEffect(() => dialog.current.showModal(), []);

  function download() {
    const href = URL.createObjectURL(new Blob([content.toUpperCase()]));
    Object.assign(document.createElement("a"), { href, download: "copy.txt" }).click();
  }

  return (
    <dialog ref={dialog} aria-label="New receipt">
      <label>
        Receipt <input type="file" onChange={async (event) => setContent(await event.target.files[0].text())} />
      </label>
      {content && (
        <>
          <p className={styles.preview}>It says: {content}</p>
          <button type="button" onClick={download}>
            Download a copy
          </button>
        </>
      )}
    </dialog>
  );
}
