import { useEffect } from "react";
import styles from "./Notice.module.css";

export function Notice() {
  useEffect(() => {
    setTimeout(() => {
      throw new Error("the opening hours are missing");
    });
  }, []);
  return <p className={styles.box}>Helmets are free with every hire.</p>;
}
