# shellcheck shell=bash
# Writes *.apps for a cluster that cannot call Route 53 itself. run.sh runs it beside the installer, until it succeeds.
# `destroy cluster` deletes the record with the zone.
# Its arguments: <the cluster's domain> <VPC> <Route 53's URL> <its signing region>
set -uo pipefail
domain=$1 vpc=$2 url=${AWS_ENDPOINT_URL:-$3} region=$4

# The key goes by way of a pipe, since arguments show in the process list.
route53() {
  curl --silent --show-error --fail-with-body --max-time 30 --aws-sigv4 "aws:amz:$region:route53" --config <(
    printf 'user = "%s:%s"\n' "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY"
    if [ -n "${AWS_SESSION_TOKEN-}" ]; then printf 'header = "x-amz-security-token: %s"\n' "$AWS_SESSION_TOKEN"; fi
  ) "${@:2}" "${url%/}/2013-04-01/$1" 2>&1
}

# After a failure, $answer says why.
write_record() {
  local zone zones
  answer=$(route53 "hostedzonesbyname?dnsname=$domain") || return
  zones=$(tr -d ' \n' <<<"$answer" | grep -o "[A-Z0-9]*</Id><Name>$domain.</Name>" | cut -d '<' -f 1)
  # Another VPC may have a cluster of the same name.
  for zone in $zones; do
    answer=$(route53 "hostedzone/$zone") || return
    [[ $answer == *"<VPCId>$vpc</VPCId>"* ]] || continue
    answer=$(route53 "hostedzone/$zone/rrset/" --header 'content-type: text/xml' --data "
      <ChangeResourceRecordSetsRequest xmlns=\"https://route53.amazonaws.com/doc/2013-04-01/\"><ChangeBatch><Changes><Change>
        <Action>UPSERT</Action>
        <ResourceRecordSet>
          <Name>*.apps.$domain</Name><Type>CNAME</Type><TTL>60</TTL>
          <ResourceRecords><ResourceRecord><Value>$balancer</Value></ResourceRecord></ResourceRecords>
        </ResourceRecordSet>
      </Change></Changes></ChangeBatch></ChangeResourceRecordSetsRequest>")
    return
  done
  answer="$vpc has no private zone called $domain."
  return 1
}

until
  balancer=$(oc --kubeconfig cluster/auth/kubeconfig get service router-default --namespace openshift-ingress \
    --output 'jsonpath={.status.loadBalancer.ingress[0].hostname}' --request-timeout 20s 2>/dev/null) &&
    [[ $balancer =~ ^[A-Za-z0-9.-]+$ ]]
do sleep 3; done

record="*.apps.$domain as a CNAME to $balancer"
until write_record; do
  echo "Cannot write $record. You can add it to the cluster's private zone yourself. The fault: ${answer//$'\n'/ }"
  sleep 60
done
echo "Wrote $record."
