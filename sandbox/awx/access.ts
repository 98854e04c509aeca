// What a user who is no superuser may write. The stand-in knows only the rules for credentials and job templates.
import { type Fields, refusal } from './replies';
import type { Row } from './store';

/** An organization's admin holds every role on what belongs to it. A credential's owner does so on that one. */
export function requireRole(user: Row, ...objects: readonly Fields[]): void {
  const holds = ({ organization, owner }: Fields): boolean =>
    owner === user.id || (user.adminOf !== undefined && organization === user.adminOf);
  if (!user.is_superuser && !objects.every(holds)) throw refusal(403, 'You do not have permission.');
}
