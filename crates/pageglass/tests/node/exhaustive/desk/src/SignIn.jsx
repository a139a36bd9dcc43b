import { useState } from "react";

export function SignIn({ onDone }) {
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const [isRefused, setRefused] = useState(false);

  async function submit(event) {
    event.preventDefault();
    const response = await fetch("/api/session", { method: "POST", body: password });
    if (response.ok) onDone(email);
    else setRefused(true);
  }

  return (
    <form onSubmit={submit}>
      <h1>Sign in</h1>
      <label>
        Email <input value={email} onChange={(event) => setEmail(event.target.value)} />
      </label>
      <label>
        Password: <input type="password" value={password} onChange={(event) => setPassword(event.target.value)} />
      </label>
      <button type="submit" disabled={!email || !password}>
        Sign in
      </button>
      {isRefused && <p role="alert">Wrong password</p>}
    </form>
  );
}
