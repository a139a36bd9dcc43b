import type { customers } from "@/lib/data";
import { cn } from "@/lib/utils";

export function CustomerRow({ customer, best }: { customer: (typeof customers)[number]; best: boolean }) {
  return (
    <li className={cn("flex items-center gap-3 p-3", best && "bg-muted")}>
      <div className="min-w-0 flex-1">
        <p className="font-medium">{customer.name}</p>
        <p className="truncate text-sm text-muted-foreground" title={customer.email}>
          {customer.email}
        </p>
      </div>
      <span className="text-sm font-medium tabular-nums">{customer.spent}</span>
    </li>
  );
}
