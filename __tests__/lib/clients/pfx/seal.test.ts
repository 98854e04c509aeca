import { answerQuery } from '../../../../lib/clients/pfx';
import { unseal } from '../../../../lib/clients/pfx/seal';

test('a sealed PFX opens with its key and no other', async () => {
  const answer = await answerQuery(JSON.stringify({ fqdn: 'web1.example.com', seal_key: 'one' }));
  expect(Object.keys(answer)).toEqual(['pfx_sealed', 'thumbprint']);
  const shows = (base64) => Buffer.from(base64, 'base64').includes('web1.example.com');
  expect([shows(answer.pfx_sealed), shows(unseal(answer.pfx_sealed, 'one'))]).toEqual([false, true]);
  expect(() => unseal(answer.pfx_sealed, 'another')).toThrow(/authenticate/);
});
