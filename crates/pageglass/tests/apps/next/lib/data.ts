export const stats = [
  { label: "Revenue", value: "$45,231.89" },
  { label: "Subscriptions", value: "2,350" },
  { label: "Refunds", value: "$1,204.10" },
  { label: "Visitors", value: "573,120" },
];

export const activity = [
  { text: "Order 1042 was shipped", waiting: false },
  { text: "A refund was asked for", waiting: true },
];

export const orders = [
  { id: "ORD-1042", customer: "Olivia Martin", date: "2026-03-02", method: "Bank transfer", total: "$1,999.00" },
  { id: "ORD-1041", customer: "Jackson Lee", date: "2026-03-01", method: "Credit card", total: "$39.00" },
];

export const customers = [
  { name: "Olivia Martin", email: "olivia.martin.purchasing@northwind-international.example.com", spent: "$9,410" },
  { name: "Jackson Lee", email: "jackson@example.com", spent: "$2,039" },
];

export const terms = ["Accounts", "Orders", "Payments", "Refunds", "Shipping", "Taxes", "Privacy", "Cookies", "Support", "Liability", "Disputes", "Changes"];
