import { dollars } from './estimate';
import type { Cost } from './estimate';

export function formatCost({ priceRegion, lines, notPriced, windowsLicences, monthly }: Cost): string[] {
  const unknown = notPriced.map(({ size, count }) => ({ item: size, count }));
  if (windowsLicences > 0) unknown.push({ item: 'Windows licence', count: windowsLicences });
  const rows: (readonly [item: string, arithmetic: string, amount: string])[] = [
    ...unknown.map(({ item, count }) => [item, `${count} x unknown`, 'not priced'] as const),
    ...lines.map((line) => [line.item, line.arithmetic, dollars(line.monthly)] as const),
    [unknown.length > 0 ? 'at least' : 'total', '', dollars(monthly)],
  ];
  const width = (column: 0 | 1 | 2): number => Math.max(...rows.map((row) => row[column].length));
  return [
    `A month, at on-demand prices in ${priceRegion}, before traffic:`,
    ...rows.map(
      ([item, arithmetic, amount]) =>
        `  ${item.padEnd(width(0))}  ${arithmetic.padEnd(width(1))}  ${amount.padStart(width(2))}`,
    ),
  ];
}
