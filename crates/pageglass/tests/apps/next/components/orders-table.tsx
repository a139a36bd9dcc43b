"use client";

import { ArrowUpDownIcon } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import type { orders as allOrders } from "@/lib/data";

export function OrdersTable({ orders }: { orders: typeof allOrders }) {
  const [oldestFirst, setOldestFirst] = useState(false);
  const rows = oldestFirst ? orders.toReversed() : orders;
  return (
    <section className="space-y-2">
      <div className="flex items-center justify-between">
        <h2 className="font-medium">This week</h2>
        <Button
          variant="ghost"
          size="icon"
          aria-label="Reverse the order"
          onClick={() => setOldestFirst(!oldestFirst)}
        >
          <ArrowUpDownIcon />
        </Button>
      </div>
      <div className="overflow-x-auto rounded-lg border" role="region" aria-label="Orders" tabIndex={0}>
        <table className="w-full whitespace-nowrap text-left text-sm">
          <thead>
            <tr>
              {["Order", "Customer", "Date", "Paid by", "Total"].map((name) => (
                <th key={name} className="px-3 py-2 font-medium">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((order) => (
              <tr key={order.id} className="border-t">
                {Object.values(order).map((value) => (
                  <td key={value} className="px-3 py-2">
                    {value}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
