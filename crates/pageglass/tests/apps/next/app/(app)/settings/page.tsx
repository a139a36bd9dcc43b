import { PageHeader } from "@/components/page-header";
import { ShopForm } from "@/components/shop-form";
import { TermsDialog } from "@/components/terms-dialog";

export const metadata = { title: "Settings" };

export default function SettingsPage() {
  return (
    <>
      <PageHeader title="Settings" description="What customers see on their receipts." />
      <ShopForm />
      <TermsDialog />
    </>
  );
}
