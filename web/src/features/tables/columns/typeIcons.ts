import {
  ArrowUpRight,
  Calendar,
  CalendarClock,
  CircleChevronDown,
  Coins,
  Hash,
  List,
  Paperclip,
  Sigma,
  SquareCheck,
  Type,
  UserRound,
  type LucideIcon,
} from "lucide-react";
import type { ColumnType } from "../model";

export const typeIcons: Record<ColumnType, LucideIcon> = {
  text: Type,
  integer: Hash,
  decimal: Coins,
  boolean: SquareCheck,
  date: Calendar,
  datetime: CalendarClock,
  select: CircleChevronDown,
  multiselect: List,
  person: UserRound,
  link: ArrowUpRight,
  file: Paperclip,
  formula: Sigma,
};
