"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { cn } from "@/lib/utils";

const links = [
  { href: "/", label: "Dashboard" },
  { href: "/orders", label: "Orders" },
  { href: "/customers", label: "Customers" },
  { href: "/billing", label: "Billing" },
  { href: "/settings", label: "Settings" },
];

export function Nav() {
  const pathname = usePathname();
  return (
    <nav aria-label="Main" className="flex shrink-0 flex-wrap gap-1 border-b p-2 md:w-48 md:flex-col md:border-r md:border-b-0">
      {links.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={pathname === href ? "page" : undefined}
          className={cn("rounded-md px-3 py-2 text-sm", pathname === href ? "bg-muted font-medium" : "text-muted-foreground")}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
