import { PageHeader } from "@/components/page-header";
import { Button } from "@/components/ui/button";
import { Card, CardTitle } from "@/components/ui/card";

export const metadata = { title: "Billing" };

export default function BillingPage() {
  return (
    <>
      <PageHeader title="Billing" description="Your plan and how you pay for it." />
      <Card className="w-full max-w-[640px]">
        <CardTitle>Team plan</CardTitle>
        <p className="text-sm text-muted-foreground">Five seats, renewed on the first of each month.</p>
        <Button variant="outline" className="self-start">
          Change plan
        </Button>
      </Card>
      <section className="flex max-w-md items-center gap-4 rounded-lg bg-gray-900 p-4 text-white">
        <img src="/card.svg" alt="Visa" width={64} height={40} className="rounded" />
        <div>
          <h2 className="font-medium">Card ending in 4242</h2>
          <p className="text-sm text-gray-400">Expires in March 2031</p>
        </div>
      </section>
    </>
  );
}
