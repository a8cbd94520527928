import { useEffect, useState } from "react";

/** Whether the element that is given the returned ref can be seen. Undefined until that is known. */
export function useInView() {
  const [element, ref] = useState<Element | null>(null);
  const [inView, setInView] = useState<boolean>();
  useEffect(() => {
    if (!element) return;
    const observer = new IntersectionObserver((entries) =>
      setInView(entries.at(-1)?.isIntersecting),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return [ref, element ? inView : undefined] as const;
}
