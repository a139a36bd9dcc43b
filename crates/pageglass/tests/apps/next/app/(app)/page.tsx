import { PageHeader } from "@/components/page-header";
import { StatCard } from "@/components/stat-card";
import { Badge } from "@/components/ui/badge";
import { Card, CardTitle } from "@/components/ui/card";
import { activity, stats } from "@/lib/data";

export default function DashboardPage() {
  return (
    <>
      <PageHeader title="Dashboard" description="How the shop did this month." />
      <div className="grid gap-4 sm:grid-cols-2 xl:grid-cols-4">
        {stats.map((stat) => (
          <StatCard key={stat.label} {...stat} />
        ))}
      </div>
      <Card>
        <CardTitle>Recent activity</CardTitle>
        <ul className="space-y-3">
          {activity.map((entry) => (
            <li key={entry.text} className="flex items-center justify-between gap-3 text-sm">
              <span>{entry.text}</span>
              <Badge variant={entry.waiting ? "warning" : "default"}>{entry.waiting ? "Waiting" : "Done"}</Badge>
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}
