import { toast } from "sonner";

/** Options for a mutation that has no form in which to show its failure. */
export const toastOnError = {
  onError: (error: Error) => {
    toast.error(error.message);
  },
};
