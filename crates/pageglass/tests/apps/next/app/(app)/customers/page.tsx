import { CustomerRow } from "@/components/customer-row";
import { PageHeader } from "@/components/page-header";
import { customers } from "@/lib/data";

export const metadata = { title: "Customers" };

export default function CustomersPage() {
  return (
    <>
      <PageHeader title="Customers" description="The people who ordered most." />
      <ul className="divide-y rounded-lg border">
        {customers.map((customer, index) => (
          <CustomerRow key={customer.email} customer={customer} best={index === 0} />
        ))}
      </ul>
    </>
  );
}
