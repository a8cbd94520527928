import { Toaster as Sonner } from "sonner";
import { useTheme } from "./theme";

/** Where `toast()` messages appear. They stay clear of a room's composer and a phone's tab bar. */
export function Toaster() {
  return (
    <Sonner
      theme={useTheme()}
      offset={{ bottom: 72 }}
      mobileOffset={{ bottom: 72 }}
      toastOptions={{ className: "font-sans" }}
    />
  );
}
