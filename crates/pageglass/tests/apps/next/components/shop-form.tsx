"use client";

import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import { Switch } from "@/components/ui/switch";

export function ShopForm() {
  return (
    <form className="grid max-w-md gap-4" onSubmit={(event) => event.preventDefault()}>
      <div className="grid gap-2">
        <Label htmlFor="shop">Shop</Label>
        <Input id="shop" name="shop" defaultValue="Northwind" required />
      </div>
      <div className="grid gap-2">
        <Label htmlFor="greeting">Greeting</Label>
        <Input id="greeting" name="greeting" defaultValue="Thank you!" />
      </div>
      <div className="grid gap-2">
        <Label htmlFor="currency">Currency</Label>
        <Select name="currency" defaultValue="usd">
          <SelectTrigger id="currency">
            <SelectValue />
          </SelectTrigger>
          <SelectContent>
            <SelectItem value="usd">US dollar</SelectItem>
            <SelectItem value="eur">Euro</SelectItem>
          </SelectContent>
        </Select>
      </div>
      <div className="flex items-center gap-2">
        <Switch id="tax" name="tax" defaultChecked />
        <Label htmlFor="tax">Show the tax</Label>
      </div>
      <Button type="submit" className="justify-self-start">
        Save
      </Button>
    </form>
  );
}
