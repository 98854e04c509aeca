import { setTimeout as sleep } from 'node:timers/promises';
import { newAddress } from '../../../../lib/operations/preflight/new-address';
import { client, launch, smallLab, useAws } from '../sweep/support';

useAws();

test('a host that loses its Elastic IP is waited for until it has another address', async () => {
  const ec2 = client();
  const { VpcId, SubnetId } = await smallLab();
  await ec2.modifySubnetAttribute({ SubnetId, MapPublicIpOnLaunch: { Value: true } });
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId });
  const instanceId = await launch(SubnetId);
  const { AllocationId, PublicIp: elasticIp } = await ec2.allocateAddress({});
  const { AssociationId } = await ec2.associateAddress({ AllocationId, InstanceId: instanceId });
  const query = { region: 'us-east-1', host: 'proxy', instanceId, elasticIp };
  await expect(newAddress(query, 100)).rejects.toThrow(
    `proxy has got no public address in place of ${elasticIp}`,
  );

  const [{ address }] = await Promise.all([
    newAddress(query),
    sleep(500).then(() => ec2.disassociateAddress({ AssociationId })),
  ]);
  const { Reservations } = await ec2.describeInstances({ InstanceIds: [instanceId] });
  expect(address).toMatch(/^203\.0\.113\./);
  expect([address, address === elasticIp]).toEqual([Reservations[0].Instances[0].PublicIpAddress, false]);
});
