"use client";

import { Button } from "@/components/ui/button";
import { Dialog, DialogClose, DialogContent, DialogDescription, DialogTitle, DialogTrigger } from "@/components/ui/dialog";
import { terms } from "@/lib/data";

export function TermsDialog() {
  return (
    <Dialog>
      <DialogTrigger asChild>
        <Button variant="outline">Read the terms</Button>
      </DialogTrigger>
      <DialogContent className="max-h-[90dvh] overflow-y-auto sm:max-w-md">
        <DialogTitle>Terms of sale</DialogTitle>
        <DialogDescription>These are printed on each receipt.</DialogDescription>
        {terms.map((term) => (
          <section key={term}>
            <h3 className="font-medium">{term}</h3>
            <p className="text-sm">We keep this part short and fair, and we tell you a month before any of it changes.</p>
          </section>
        ))}
        <DialogClose asChild>
          <Button>I understand</Button>
        </DialogClose>
      </DialogContent>
    </Dialog>
  );
}
