export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <img src="/icon.svg" alt="" className="size-5.5" />
      Atrium
    </span>
  );
}
