// An OpenID Connect provider. Whoever types a mail address at its sign-in page is that person.
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const [port, callback] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: 'sotto', client_secret: 'client-secret', redirect_uris: [callback] }],
  claims: { email: ['email', 'email_verified'], profile: ['name'] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: sub, email_verified: !sub.startsWith('unverified'), name: 'From the provider' }),
  }),
});
createServer(provider.callback()).listen(port, '127.0.0.1');
