import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { Nav } from "@/components/nav";
import { UserMenu } from "@/components/user-menu";

export default async function AppLayout({ children }: { children: React.ReactNode }) {
  if (!(await cookies()).has("session")) redirect("/login");
  return (
    <div className="flex min-h-svh flex-col">
      <header className="flex h-14 items-center justify-between border-b px-4">
        <span className="font-semibold">Ledger</span>
        <UserMenu />
      </header>
      <div className="flex flex-1 flex-col md:flex-row">
        <Nav />
        <main className="min-w-0 flex-1 space-y-6 p-4 md:p-6">{children}</main>
      </div>
    </div>
  );
}
