/** What becomes of each keyword of ssh_config(5). */
import { InputError } from '../../base/errors';
import type { Directive } from './directives';
import { matchesList } from './patterns';
import type { Warn } from './types';

const keywords = (list: string): Set<string> => new Set(list.toLowerCase().split(/\s+/));

/** Every line of these counts. Of any other keyword, only the first does. */
export const REPEATABLE = keywords('IdentityFile CertificateFile LocalForward DynamicForward RemoteForward');

/** These have one value, so a second word is a slip such as an unquoted space. */
const ONE_VALUE = keywords('HostName Port User IdentityFile IdentityAgent HostKeyAlias ProxyJump');

const HONOURED = keywords(`HostName Port User ProxyJump ProxyCommand IdentityFile IdentitiesOnly IdentityAgent
  CertificateFile HostKeyAlias UserKnownHostsFile GlobalKnownHostsFile LocalForward DynamicForward
  ClearAllForwardings IgnoreUnknown Tag`);

/** About terminals, sessions, other ways to log in, or what the tunnel does by itself. */
const IRRELEVANT = keywords(`AddKeysToAgent BatchMode CanonicalDomains CanonicalizeFallbackLocal
  CanonicalizeMaxDots CanonicalizePermittedCNAMEs CASignatureAlgorithms ChallengeResponseAuthentication
  ChannelTimeout CheckHostIP Cipher Compression CompressionLevel ConnectionAttempts ConnectTimeout ControlMaster
  ControlPath ControlPersist EnableEscapeCommandline EnableSSHKeysign EscapeChar ExitOnForwardFailure
  FingerprintHash ForkAfterAuthentication ForwardAgent ForwardX11 ForwardX11Timeout ForwardX11Trusted
  HashKnownHosts HostbasedAcceptedAlgorithms HostbasedAuthentication HostbasedKeyTypes IPQoS
  KbdInteractiveAuthentication KbdInteractiveDevices KeepAlive LogLevel LogVerbose NumberOfPasswordPrompts
  ObscureKeystrokeTiming PasswordAuthentication PermitLocalCommand Protocol ProxyUseFdpass RekeyLimit
  RemoteCommand RequestTTY RhostsRSAAuthentication RSAAuthentication SecurityKeyProvider SendEnv
  ServerAliveCountMax ServerAliveInterval SessionType SetEnv StdinNull StreamLocalBindMask StreamLocalBindUnlink
  SyslogFacility TCPKeepAlive TunnelDevice UpdateHostKeys UseKeychain UsePrivilegedPort UseRoaming
  VersionAddendum VisualHostKey WarnWeakCrypto XAuthLocation`);

/** ssh still accepts these, and they change nothing about a login with a key. */
const OBSOLETE = keywords(`AFSTokenPassing FallBackToRsh GlobalKnownHostsFile2
  KerberosAuthentication KerberosTGTPassing RhostsAuthentication SkeyAuthentication
  TISAuthentication UserKnownHostsFile2 UseRsh`);

interface Limit {
  readonly keywords: ReadonlySet<string>;
  readonly reason: string;
  /** The values that ask for nothing more than hoplab does. @default no, false and none */
  readonly harmless?: RegExp;
  /** Going on would reach another host, log in as someone else, or trust a key that ssh would not. */
  readonly fatal?: boolean;
}

const LIMITS: readonly Limit[] = [
  { keywords: keywords('CanonicalizeHostname'), reason: 'give the full name as HostName', fatal: true },
  {
    keywords: keywords('PKCS11Provider SmartcardDevice'),
    reason: 'load the token with `ssh-add -s` instead',
    fatal: true,
  },
  { keywords: keywords('RevokedHostKeys'), reason: 'mark the keys @revoked in known_hosts', fatal: true },
  { keywords: keywords('RefuseConnection'), reason: 'it forbids this connection', fatal: true },
  {
    keywords: keywords('PubkeyAuthentication DSAAuthentication PreferredAuthentications'),
    reason: 'hoplab logs in with keys only',
    harmless: /^(yes|true|unbound|host-bound)$|publickey/i,
    fatal: true,
  },
  {
    keywords: keywords('StrictHostKeyChecking'),
    reason: 'an unknown host key is always refused',
    harmless: /^(yes|true|ask)$/i,
  },
  {
    keywords: keywords('NoHostAuthenticationForLocalhost VerifyHostKeyDNS KnownHostsCommand'),
    reason: 'host keys are always checked against known_hosts files',
  },
  {
    keywords: keywords('RemoteForward Tunnel PermitRemoteOpen'),
    reason: 'only local forwards and SOCKS are opened',
  },
  { keywords: keywords('GatewayPorts'), reason: 'the tunnel listens on loopback only' },
  { keywords: keywords('LocalCommand'), reason: 'hoplab runs nothing from this file' },
  {
    keywords: keywords('AddressFamily BindAddress BindInterface'),
    reason: 'the system chooses the address',
    harmless: /^any$/i,
  },
  {
    keywords: keywords(`Ciphers MACs KexAlgorithms HostKeyAlgorithms PubkeyAcceptedAlgorithms
      PubkeyAcceptedKeyTypes RequiredRSASize`),
    reason: 'hoplab chooses its own algorithms',
  },
];

const isIrrelevant = (keyword: string): boolean =>
  IRRELEVANT.has(keyword) || OBSOLETE.has(keyword) || keyword.startsWith('gssapi');

const limitOn = (keyword: string): Limit | undefined => LIMITS.find((limit) => limit.keywords.has(keyword));

/** Whether a keyword bears on where or as whom we connect. */
export function steersConnection(keyword: string): boolean {
  return keyword === 'include' || HONOURED.has(keyword) || limitOn(keyword)?.fatal === true;
}

/** Names whatever in a host's directives is not honoured. */
export function checkKeywords(directives: readonly Directive[], warn: Warn): void {
  const ignored = directives.find(({ keyword }) => keyword === 'ignoreunknown')?.value ?? '';
  for (const { keyword, spelling, args, value, where } of directives) {
    if (ONE_VALUE.has(keyword) && args.length > 1) {
      throw new InputError(`${where}: ${spelling} takes one value. Remove the spaces, or quote it.`);
    }
    if (HONOURED.has(keyword) || isIrrelevant(keyword)) continue;
    const limit = limitOn(keyword);
    if (limit === undefined) {
      if (matchesList(keyword, ignored.toLowerCase().split(','))) continue;
      throw new InputError(
        `${where}: ${spelling} is not a known keyword. Mend it, or list it in IgnoreUnknown.`,
      );
    }
    if ((limit.harmless ?? /^(no|false|none)$/i).test(value)) continue;
    if (limit.fatal)
      throw new InputError(`${where}: hoplab cannot go on with this ${spelling}: ${limit.reason}.`);
    warn(`${where}: ${spelling} is not honoured: ${limit.reason}.`);
  }
}
