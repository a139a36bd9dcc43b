import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";

export const metadata = { title: "Sign in" };

async function signIn(form: FormData) {
  "use server";
  if (form.get("password") !== "open-sesame") redirect("/login");
  (await cookies()).set("session", crypto.randomUUID(), { httpOnly: true, sameSite: "lax" });
  redirect("/");
}

export default function LoginPage() {
  return (
    <main className="flex min-h-svh items-center justify-center p-4">
      <Card className="w-full max-w-sm">
        <h1 className="text-2xl font-semibold">Welcome back</h1>
        <form action={signIn} className="grid gap-4">
          <div className="grid gap-2">
            <Label htmlFor="email">Email</Label>
            <Input id="email" name="email" type="email" autoComplete="email" required />
          </div>
          <div className="grid gap-2">
            <Label htmlFor="password">Password</Label>
            <Input id="password" name="password" type="password" autoComplete="current-password" required />
          </div>
          <Button type="submit">Sign in</Button>
        </form>
      </Card>
    </main>
  );
}
