import { Link } from "@tanstack/react-router";

export function CapabilityLink({ id, skill }: { id: string; skill?: boolean }) {
  return (
    <Link
      to={skill ? "/skills/$id" : "/capabilities/$id"}
      params={{ id }}
      className="font-mono text-xs link"
    >
      {id}
    </Link>
  );
}
