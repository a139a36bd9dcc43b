import { OrdersTable } from "@/components/orders-table";
import { PageHeader } from "@/components/page-header";
import { orders } from "@/lib/data";

export const metadata = { title: "Orders" };

export default function OrdersPage() {
  return (
    <>
      <PageHeader title="Orders" description="Everything that was bought in the last week." />
      <OrdersTable orders={orders} />
      <p className="text-sm text-muted-foreground">Totals include tax and shipping.</p>
    </>
  );
}
