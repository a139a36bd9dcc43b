import styles from "./Plans.module.css";

export function Plans() {
  return (
    <table aria-label="Plans" className={styles.box}>
      <tbody>
        <tr>
          <th scope="row">Day</th>
          <td>One bicycle and a lock</td>
        </tr>
      </tbody>
    </table>
  );
}
