import { Toaster as Sonner } from "sonner";
import { useTheme } from "./theme";

/** Where `toast()` messages appear. On a phone they stay clear of the tab bar. */
export function Toaster() {
  return (
    <Sonner
      theme={useTheme()}
      mobileOffset={{ bottom: 72 }}
      toastOptions={{ className: "font-sans" }}
    />
  );
}
